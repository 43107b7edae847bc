# Any package of messages: generate.sh gives its NAME and the packages that it NEEDS.
cmake_minimum_required(VERSION 3.20)
project(${NAME})

foreach(package ament_cmake rosidl_default_generators ${NEEDS})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg)
rosidl_generate_interfaces(${NAME} ${messages} DEPENDENCIES ${NEEDS})
ament_export_dependencies(${NEEDS})
ament_package()
