"""Static pages: each teacher's, each department's, the campus's, and the look that audit reports share."""
