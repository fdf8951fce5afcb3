"""The production server: uvicorn, its connection limits, and what runs beside the Flask app."""
