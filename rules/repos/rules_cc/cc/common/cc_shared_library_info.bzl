CcSharedLibraryInfo = provider()
