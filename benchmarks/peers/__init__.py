"""The same work through Agentsite and through other ways of serving an agent."""
