git_repository = for_analysis("git_repository")
new_git_repository = for_analysis("new_git_repository")
