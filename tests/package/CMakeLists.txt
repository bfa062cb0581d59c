# A project apart from keyfold, as a user would write it. With KEYFOLD_URL it fetches keyfold; otherwise it finds it.
cmake_minimum_required(VERSION 4.4)
project(consumer C)

if(KEYFOLD_URL)
  include(FetchContent)
  FetchContent_Declare(keyfold GIT_REPOSITORY ${KEYFOLD_URL} GIT_TAG ${KEYFOLD_COMMIT})
  FetchContent_MakeAvailable(keyfold)
else()
  find_package(keyfold 0.1 REQUIRED)
endif()

add_executable(hottest hottest.c)
target_link_libraries(hottest PRIVATE keyfold::main)
