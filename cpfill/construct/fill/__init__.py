"""The fill workflow: post-processing a single fill, word suggestions and topic words."""
