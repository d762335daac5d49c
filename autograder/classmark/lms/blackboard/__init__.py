"""All that is particular to Blackboard."""
