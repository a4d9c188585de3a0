"""texview: explore and classify color texture."""
