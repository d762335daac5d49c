"""Results as people read them: text, sheets and pages."""
