#!/usr/bin/env bash
# Usage: generate.sh FOLDER PREFIX. Builds a folder of .msg files as the package of that name, with the
# generators in .venv, for a ROS made of wheels. The field lists beside this script are those of the
# packages vision_msgs (Apache-2.0) and tf2_msgs (BSD), which have no wheels.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
venv=$(realpath "$here/../../.venv")
name=$(basename "$1") prefix=$2
export PATH=$venv/bin:$PATH AMENT_PREFIX_PATH=$prefix:$venv CMAKE_PREFIX_PATH=$prefix:$venv

source=$(mktemp -d "$venv/$name.XXXX")
trap 'rm -r "$source"' EXIT
cp -r "$1" "$source/msg"
cp "$here/CMakeLists.txt" "$source"
# Written here, since rosdep would take one in the clone for the real package.
cat >"$source/package.xml" <<XML
<package format="3">
  <name>$name</name>
  <version>0.0.0</version>
  <description>Generated from field lists</description>
  <maintainer email="maintainers@example.org">The pst_tracker_ros maintainers</maintainer>
  <license>That of the field lists</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
XML
needs=$(sed -nE 's#^(\w+)/.*#\1#p' "$1"/*.msg | sort -u | sed "/^$name$/d" | paste -sd ';')
# The wheels list include folders that only their builder had, and CMake rejects a missing one.
sed -i -E 's#"/opt/python/[^"]+"#""#' "$venv"/share/*/cmake/*rosidl_generator_pyExport.cmake
{
  cmake -S "$source" -B "$source/build" -Wno-dev -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE="${BUILD_TYPE-Release}" \
    -DNAME="$name" -DNEEDS="$needs" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_RPATH="$prefix/lib" \
    -DPython3_EXECUTABLE="$venv/bin/python" &&
    cmake --build "$source/build" --target install --parallel "$(nproc)"
} >"$source/log" 2>&1 || { cat "$source/log" >&2; exit 1; }
