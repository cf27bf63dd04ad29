# TensorFlow @VERSION@ for Windows, without Python. From oplink, under the Apache License 2.0.
#
#   tensorflow::tensorflow          the C API, to link with
#   tensorflow_DLLS                 the DLLs that must be beside the program
#   tensorflow_copy_dlls(TARGET)    puts them there whenever TARGET is built

get_filename_component(_tensorflow_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
# A folder's name may hold what a pattern takes for a wildcard.
string(REGEX REPLACE "([][*?])" "[\\1]" _tensorflow_pattern "${_tensorflow_root}")
file(GLOB tensorflow_DLLS "${_tensorflow_pattern}/lib/*.dll")

if(NOT TARGET tensorflow::tensorflow)
  add_library(tensorflow::tensorflow SHARED IMPORTED)
  set_target_properties(tensorflow::tensorflow PROPERTIES
    IMPORTED_LOCATION "${_tensorflow_root}/lib/tensorflow.dll"
    IMPORTED_IMPLIB "${_tensorflow_root}/lib/tensorflow.lib"
    INTERFACE_INCLUDE_DIRECTORIES "${_tensorflow_root}/include"
    TENSORFLOW_DLLS "${tensorflow_DLLS}")
endif()

function(tensorflow_copy_dlls target)
  get_target_property(dlls tensorflow::tensorflow TENSORFLOW_DLLS)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${dlls} "$<TARGET_FILE_DIR:${target}>")
endfunction()

unset(_tensorflow_pattern)
unset(_tensorflow_root)
