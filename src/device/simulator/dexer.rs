//! Compiles `.jar` and `.aar` files to DEX with D8, which Maven fetches on first use.

use std::fs;
use std::path::{Path, PathBuf};

use super::cache::{Cache, digest};
use super::setup::{SOURCE_API, Setup};
use super::toolchain::Jdk;
use crate::apk::dex_name;
use crate::device::Result;
use crate::device::error::At;

const VERSION: &str = "9.6.3";
const POM: &str = "<project><modelVersion>4.0.0</modelVersion>\
    <groupId>reprise</groupId><artifactId>dexer</artifactId><version>1</version><repositories>\
    <repository><id>central</id><url>https://repo.maven.apache.org/maven2</url></repository>\
    <repository><id>google</id><url>https://maven.google.com</url></repository>\
    </repositories></project>";

/// The DEX files for these libraries, with their `assert` statements switched on.
pub fn to_dex(
    user_cache: &Path,
    libraries: &[PathBuf],
    progress: &dyn Fn(&str),
) -> Result<Vec<Vec<u8>>> {
    let (cache, jdk) = (Cache::open(user_cache)?, Jdk::find(SOURCE_API)?);
    let setup = Setup {
        cache: &cache,
        jdk: &jdk,
        progress,
    };
    let contents = libraries
        .iter()
        .map(|it| fs::read(it).at(it))
        .collect::<Result<Vec<_>>>()?;
    let key = digest(
        contents
            .iter()
            .map(Vec::as_slice)
            .chain([VERSION.as_bytes()]),
    );
    let folder = cache.entry(&format!("dex-{key}"), |to| {
        let compiler = cache.entry(&format!("r8-{VERSION}"), |to| {
            progress("Downloading D8 (first use only)");
            setup.maven_with(
                POM.as_bytes(),
                to,
                "copy",
                &format!("-Dartifact=com.android.tools:r8:{VERSION}"),
            )
        })?;
        progress("Compiling to DEX");
        let mut d8 = setup.java(
            &[compiler.join(format!("r8-{VERSION}.jar"))],
            "com.android.tools.r8.D8",
        );
        d8.args([
            "--debug",
            "--min-api",
            "21",
            "--force-enable-assertions",
            "--output",
        ])
        .arg(to);
        d8.arg("--lib")
            .arg(setup.framework(SOURCE_API)?)
            .arg("--lib")
            .arg(&jdk.home);
        for library in libraries {
            d8.arg(std::path::absolute(library).at(library)?);
        }
        setup.run("compiling to DEX", &mut d8)
    })?;
    let files = (0..)
        .map(|index| folder.join(dex_name(index)))
        .take_while(|it| it.exists());
    files.map(|it| fs::read(&it).at(&it)).collect()
}
