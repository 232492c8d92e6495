"""The projections and fuzzy networks of the three papers, as plain maths on arrays."""
