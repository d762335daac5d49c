"""What a check needs to run. Students get a copy, so it imports nothing else from classmark."""
