http_archive = for_analysis("http_archive")
http_file = for_analysis("http_file")
http_jar = for_analysis("http_jar")
