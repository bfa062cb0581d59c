# Puts the launch scripts and the Java glue into libkeyfold-main, so that any program linked with it can reach a
# cluster with nothing installed beside it. Sets KEYFOLD_GLUE_SOURCE, which defines what src/cluster/glue.h declares.
file(GLOB glue_files CONFIGURE_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/*.java")
list(APPEND glue_files "${CMAKE_CURRENT_LIST_DIR}/bundle" "${CMAKE_CURRENT_LIST_DIR}/launch")

set(glue_entries "")
foreach(glue_file IN LISTS glue_files)
  cmake_path(GET glue_file FILENAME glue_name)
  string(APPEND glue_entries "    {\"${glue_name}\", (const char[]){\n#embed \"${glue_file}\"\n, 0}},\n")
endforeach()

set(KEYFOLD_GLUE_SOURCE "${CMAKE_CURRENT_BINARY_DIR}/glue.c")
file(CONFIGURE OUTPUT "${KEYFOLD_GLUE_SOURCE}" @ONLY CONTENT
     "#include \"cluster/glue.h\"\n\nconst kf_glue_file kf_glue_files[] = {\n@glue_entries@    {},\n};\n")
