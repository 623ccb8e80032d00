"""Any agent that speaks the Agent Client Protocol, with Goalward as its client."""
