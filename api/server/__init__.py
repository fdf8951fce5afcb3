"""The production server: granian, and what runs beside the Flask app."""
