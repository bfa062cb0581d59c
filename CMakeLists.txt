cmake_minimum_required(VERSION 4.4)

file(STRINGS include/keyfold/values.h version REGEX "define KF_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(keyfold VERSION ${version} LANGUAGES C
        DESCRIPTION "Group, rank and summarise timestamped readings in large text files")

option(KEYFOLD_TESTS "Build the unit tests and the test tools" ${PROJECT_IS_TOP_LEVEL})
option(KEYFOLD_WERROR "Treat warnings as errors" OFF)
option(KEYFOLD_COVERAGE "Record line coverage" OFF)
option(KEYFOLD_FUZZERS "Build the libFuzzer targets; needs clang" OFF)
set(KEYFOLD_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)

# Sets `variable` to the C files of these folders.
function(keyfold_sources variable)
  list(TRANSFORM ARGN APPEND "/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

keyfold_sources(core_sources src/base src/simd src/types src/input src/output src/table src/engine src/jobs)
keyfold_sources(main_sources src/cluster src/main)
keyfold_sources(command_sources cli)
keyfold_sources(example_sources examples)

set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(keyfold_objects OBJECT ${core_sources})
target_include_directories(keyfold_objects PRIVATE include src)
target_link_libraries(keyfold_objects PRIVATE ${dependencies})

add_library(keyfold_static STATIC $<TARGET_OBJECTS:keyfold_objects>)
add_library(keyfold_shared SHARED $<TARGET_OBJECTS:keyfold_objects>)
foreach(library keyfold_static keyfold_shared)
  target_include_directories(${library} PUBLIC ${public_headers})
  target_compile_features(${library} PUBLIC c_std_23)
  target_link_libraries(${library} PRIVATE ${dependencies})
endforeach()
set_target_properties(keyfold_static PROPERTIES OUTPUT_NAME keyfold EXPORT_NAME static)
set_target_properties(keyfold_shared PROPERTIES OUTPUT_NAME keyfold EXPORT_NAME keyfold
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
include(cmake/Exports.cmake)

# Static only: it calls the core's internal functions, which the shared library hides.
include(cluster/embed.cmake)
list(APPEND main_sources ${KEYFOLD_GLUE_SOURCE})
add_library(keyfold_main STATIC ${main_sources})
target_include_directories(keyfold_main PRIVATE src)
target_link_libraries(keyfold_main PUBLIC keyfold_static PRIVATE ${dependencies})
set_target_properties(keyfold_main PROPERTIES OUTPUT_NAME keyfold-main EXPORT_NAME main)

add_library(keyfold::keyfold ALIAS keyfold_shared)
add_library(keyfold::static ALIAS keyfold_static)
add_library(keyfold::main ALIAS keyfold_main)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_executable(keyfold ${command_sources})
target_link_libraries(keyfold PRIVATE keyfold::main)

add_custom_target(product DEPENDS keyfold)
foreach(source ${example_sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE keyfold::main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples)
  add_dependencies(product ${name})
endforeach()

include(cmake/Install.cmake)

if(KEYFOLD_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
endif()
