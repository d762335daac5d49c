"""An assignment's facts, results and marks, and the grades that follow from them."""
