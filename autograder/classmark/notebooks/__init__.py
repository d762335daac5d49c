"""Reading and writing notebooks, opening a submission, and finding the answers in it."""
