DebugPackageInfo = provider()
