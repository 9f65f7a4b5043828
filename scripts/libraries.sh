# shellcheck shell=bash
# Sourced by build-fixture: fetches the libraries that a fixture lists, and takes the AARs apart.
#
# The list is flat, one GROUP:ARTIFACT:VERSION[:aar] a line. Maven cannot resolve AndroidX's graph,
# whose POMs pin exact versions that conflict, and omit the type of AAR dependencies.

# Prints a POM that asks for the listed artifacts and for nothing that they depend on.
flat_pom() {
  local group artifact version type
  sed '/<profiles>/,$d' "${root:?}/tests/tools/pom.xml"
  echo '<dependencies>'
  while IFS=: read -r group artifact version type; do
    echo "<dependency><groupId>$group</groupId><artifactId>$artifact</artifactId>"
    echo "<version>$version</version><type>${type:-jar}</type><exclusions><exclusion>"
    echo '<groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>'
  done <"$1"
  echo '</dependencies></project>'
}

# unpack_libraries LIST: leaves *.jar, compiled resources as *.zip, and the rest of each AAR in aar/.
unpack_libraries() {
  local aapt2 aar library jar
  aapt2=$(tool aapt2)
  flat_pom "$1" >pom.xml
  fetch_jars "the libraries in $1"
  mkdir aar
  for aar in *.aar; do
    library=${aar%.aar}
    unzip -q "$aar" -d "aar/$library"
    for jar in "aar/$library"/{classes,libs/*}.jar; do
      [[ ! -f $jar ]] || mv "$jar" "$library-${jar##*/}"
    done
    [[ ! -d aar/$library/res ]] || "$aapt2" compile --dir "aar/$library/res" -o "$library.zip"
    rm "$aar"
  done
}
