"""What `fit` minimises, and how it knows that it cannot."""
