"""For training and testing planners: labels, scores, prompts, and the replies of language models."""
