PyInfo = provider()
