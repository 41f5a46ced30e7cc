"""Linear separability: weights, certificates, new variables and margins."""
