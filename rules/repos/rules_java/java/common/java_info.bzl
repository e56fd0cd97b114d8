JavaInfo = provider()
