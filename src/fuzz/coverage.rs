//! Counts the blocks and methods that have run, the app's own apart from its libraries'.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::apk::Manifest;
use crate::instrument::probes::blocks::Table;

/// The first two parts of names that many unrelated projects share.
const SHARED: [&str; 9] = [
    "com.android",
    "com.example",
    "com.facebook",
    "com.github",
    "com.google",
    "com.microsoft",
    "io.github",
    "net.sourceforge",
    "org.apache",
];
/// An app may name a class of one of these as its Application.
const LIBRARIES: [&str; 3] = ["android.", "androidx.", "io.flutter."];

/// Tells the app's own classes from those of its libraries, which an APK does not say.
#[derive(Clone, Debug, Default)]
pub(super) struct Ownership {
    prefixes: BTreeSet<String>,
    /// Whether classes whose package R8 has renamed count, since nothing says whose they are.
    has_unnamed: bool,
}

impl Ownership {
    /// The given packages, or else those of the organisation that the manifest names.
    pub fn new(manifest: &Manifest, given: &[String]) -> Self {
        // A merged manifest lists the app's own components before those of its libraries.
        let first = manifest.components.first().map(|it| &it.class);
        let entry = manifest.launcher.as_ref().or(first);
        let classes = entry.into_iter().chain(&manifest.application);
        let packages = classes.filter_map(|class| Some(class.rsplit_once('.')?.0));
        let packages =
            packages.filter(|it| !LIBRARIES.iter().any(|library| it.starts_with(library)));
        let guessed = packages.chain([&*manifest.package]).map(organisation);
        let prefixes: Vec<String> = match given {
            [] => guessed.collect(),
            given => given.to_vec(),
        };
        let dotted = |it: &String| format!("{}.", it.trim_end_matches(['.', '*']));
        Self {
            prefixes: prefixes.iter().map(dotted).collect(),
            has_unnamed: given.is_empty(),
        }
    }

    pub fn owns(&self, class: &str) -> bool {
        let (package, name) = outer_class(class).rsplit_once('.').unwrap_or(("", class));
        let is_unnamed = package.split('.').all(|part| part.len() <= 2) && name.len() <= 3;
        !matches!(name, "R" | "BuildConfig")
            && (self.prefixes.iter().any(|it| class.starts_with(it))
                || self.has_unnamed && is_unnamed)
    }
}

fn organisation(package: &str) -> String {
    let parts = |count| Vec::from_iter(package.split('.').take(count)).join(".");
    match parts(2) {
        _ if package.starts_with("com.google.android.") => parts(4),
        two if SHARED.contains(&&*two) => parts(3),
        two => two,
    }
}

/// The class that a class is declared in, or itself.
pub(super) fn outer_class(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

/// How much of some code has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Covered {
    /// Its methods that have code.
    pub methods: u32,
    /// Those that have been entered.
    pub methods_covered: u32,
    /// Its basic blocks.
    pub blocks: u32,
    /// Those that have been entered.
    pub blocks_covered: u32,
}

#[derive(Default)]
pub(super) struct Coverage {
    /// By method: its first block, and whether it is the app's own.
    methods: Vec<(u32, bool)>,
    has_run: Vec<bool>,
    pub own: Covered,
    pub libraries: Covered,
}

impl Coverage {
    pub fn new(table: &Table, ownership: &Ownership) -> Self {
        let owned = table.classes.iter().map(|it| ownership.owns(&it.name));
        let owned: Vec<_> = owned.collect();
        let methods = table.methods.iter();
        let mut coverage = Self {
            methods: methods
                .map(|it| (it.first, owned[it.class as usize]))
                .collect(),
            has_run: vec![false; table.lines.len()],
            own: Covered::default(),
            libraries: Covered::default(),
        };
        for method in 0..table.methods.len() {
            let blocks = table.blocks_of(method).len() as u32;
            let counts = coverage.counts_of(method);
            counts.methods += 1;
            counts.blocks += blocks;
        }
        coverage
    }

    fn counts_of(&mut self, method: usize) -> &mut Covered {
        match self.methods[method].1 {
            true => &mut self.own,
            false => &mut self.libraries,
        }
    }

    /// The method that a block is in. The app could report any number.
    pub fn method_of(&self, block: u32) -> Option<usize> {
        let after = self.methods.partition_point(|it| it.0 <= block);
        after
            .checked_sub(1)
            .filter(|_| (block as usize) < self.has_run.len())
    }

    /// Notes that these blocks ran, and says whether any of the app's own had not before.
    pub fn add(&mut self, blocks: &[u32]) -> bool {
        let before = self.own.blocks_covered;
        for &block in blocks {
            if let Some(method) = self.method_of(block)
                && !std::mem::replace(&mut self.has_run[block as usize], true)
            {
                let is_first = self.methods[method].0 == block;
                let counts = self.counts_of(method);
                counts.blocks_covered += 1;
                counts.methods_covered += u32::from(is_first);
            }
        }
        self.own.blocks_covered > before
    }

    pub fn has_run(&self, block: u32) -> bool {
        self.has_run.get(block as usize) == Some(&true)
    }

    pub fn is_own(&self, method: usize) -> bool {
        self.methods[method].1
    }

    /// Every block that has run.
    pub fn blocks(&self) -> Vec<u32> {
        let all = 0..self.has_run.len() as u32;
        all.filter(|&block| self.has_run(block)).collect()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::instrument::probes::blocks::{Class, Method};

    pub fn ownership(package: &str) -> Ownership {
        Ownership {
            prefixes: [format!("{}.", organisation(package))].into(),
            has_unnamed: true,
        }
    }

    /// `org.app.Main.start` has blocks 0 and 1, `org.app.Main$1.run` 2, and a library 3.
    pub fn table() -> Table {
        let class = |name: &str| Class {
            name: name.into(),
            file: Some("Main.java".into()),
        };
        let method = |(class, name, first): (u32, &str, u32)| Method {
            class,
            name: name.into(),
            first,
        };
        let methods = [(0, "start", 0), (1, "run", 2), (2, "call", 3)];
        Table {
            classes: ["org.app.Main", "org.app.Main$1", "okhttp3.Call"]
                .map(class)
                .into(),
            methods: methods.map(method).into(),
            lines: vec![vec![3, 4], vec![4, 5], vec![9], vec![1]],
        }
    }

    #[test]
    fn an_app_owns_its_organisations_classes_and_those_that_r8_renamed() {
        let owns = |package, class| ownership(package).owns(class);
        assert!(owns("com.fsck.k9", "com.fsck.mail.Store") && owns("com.fsck.k9", "a.b.c"));
        assert!(owns("com.google.zxing.client", "com.google.zxing.Reader"));
        assert!(!owns("com.google.zxing.client", "com.google.gson.Gson"));
        assert!(!owns("com.fsck.k9", "com.fsck.k9.R$id") && !owns("a.app", "rx.Observable"));
    }

    #[test]
    fn only_the_apps_own_new_blocks_are_a_gain() {
        let mut coverage = Coverage::new(&table(), &ownership("org.app"));
        assert!(!coverage.add(&[3, 99]) && coverage.add(&[0, 1]) && !coverage.add(&[1]));
        let counts = |it: Covered| [it.methods_covered, it.methods, it.blocks_covered, it.blocks];
        assert_eq!(counts(coverage.own), [1, 2, 2, 3]);
        assert_eq!(counts(coverage.libraries), [1, 1, 1, 1]);
    }
}
