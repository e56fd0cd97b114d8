local_repository = for_analysis("local_repository")
new_local_repository = for_analysis("new_local_repository")
