# How every file of this project is compiled.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release or Debug" FORCE)
  endif()
  set(CMAKE_C_FLAGS_RELEASE "-O3 -g")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(oldest_GNU 16)
set(oldest_Clang 22)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "keyfold needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, and ${CMAKE_C_COMPILER} is version "
                      "${CMAKE_C_COMPILER_VERSION}. Name a newer one in CC, and use a new build folder.")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-fno-semantic-interposition
                    -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers)

if(KEYFOLD_WERROR)
  add_compile_options(-Werror)
endif()
if(KEYFOLD_SANITIZE)
  add_compile_options(-fsanitize=${KEYFOLD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1)
  add_link_options(-fsanitize=${KEYFOLD_SANITIZE})
endif()
if(KEYFOLD_COVERAGE)
  add_compile_options(--coverage -fprofile-update=atomic -O0)
  add_link_options(--coverage)
endif()
if(KEYFOLD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# Only these files may use more than the base instruction set; one of them is chosen at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpclmul -mpopcnt -mlzcnt)
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2)
  set_source_files_properties(src/simd/avx2.c PROPERTIES COMPILE_OPTIONS "${avx2}")
  set_source_files_properties(src/simd/avx512.c PROPERTIES COMPILE_OPTIONS "${avx512}")
endif()
