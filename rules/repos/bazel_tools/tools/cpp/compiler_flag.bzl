compiler_flag = rule()
