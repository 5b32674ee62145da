"""A trained model: its stored form, and how it is applied to clips and to long recordings."""
