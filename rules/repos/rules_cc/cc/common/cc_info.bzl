CcInfo = provider()
