//! Lists what a recording of an app will miss, so that a divergence has a suspect.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::hierarchy::Hierarchy;
use super::original::Original;
use super::scan::Plan;
use super::{manifest, mapping, signature};

/// How many examples a line names before it only counts.
const EXAMPLES: usize = 3;

/// Something that an app does beyond the reach of its interceptors.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uncovered {
    /// A fixed word for scripts, such as `native-code`. `docs/specs.md` lists them.
    pub kind: String,
    /// What it is in this app, as a sentence.
    pub detail: String,
}

impl Uncovered {
    pub(super) fn new(kind: &str, detail: String) -> Self {
        let kind = kind.to_owned();
        Self { kind, detail }
    }

    /// Whether it could use the network in an app with this manifest, unseen by the runtime.
    pub fn can_go_online(&self, manifest: &crate::apk::Manifest) -> bool {
        let kinds =
            "webview native-network native-code other-process loaded-code subprocess packed";
        let asked = &manifest.permissions;
        kinds.split(' ').any(|kind| kind == self.kind)
            && asked.iter().any(|it| it == "android.permission.INTERNET")
    }
}

impl fmt::Display for Uncovered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

/// One sighting in the code.
pub(super) enum Gap {
    /// A call of the API at this position in [`APIS`].
    Api(usize),
    /// A call that a `[hook]` line names but the runtime has no overload for.
    Overload(String),
    /// A method handle to an intercepted method.
    Handle(String),
}

/// A part of the platform that works in native code or in another process.
struct Api {
    kind: &'static str,
    /// Descriptors, each with the start of the names of the methods that count.
    calls: &'static [(&'static str, &'static str)],
    effect: &'static str,
}

const APIS: [Api; 6] = [
    Api {
        kind: "webview",
        calls: &[
            ("Landroid/webkit/WebView;", "load"),
            ("Landroid/webkit/WebView;", "postUrl"),
        ],
        effect: "WebView's pages, scripts and requests are not recorded",
    },
    Api {
        kind: "native-network",
        calls: &[
            ("Lorg/chromium/net/CronetEngine;", "newUrlRequestBuilder"),
            ("Landroid/net/http/HttpEngine;", "newUrlRequestBuilder"),
            ("Landroid/app/DownloadManager;", "enqueue"),
            ("Ljava/nio/channels/SocketChannel;", "open"),
            ("Ljava/nio/channels/DatagramChannel;", "open"),
        ],
        effect: "traffic through Cronet, DownloadManager or NIO channels is not recorded",
    },
    Api {
        kind: "media",
        calls: &[
            ("Landroid/media/MediaPlayer;", "setDataSource"),
            ("Landroid/media/MediaRecorder;", "start"),
        ],
        effect: "what MediaPlayer streams or MediaRecorder captures is not recorded",
    },
    Api {
        kind: "loaded-code",
        calls: &[
            ("Ldalvik/system/DexClassLoader;", "<init>"),
            ("Ldalvik/system/InMemoryDexClassLoader;", "<init>"),
            ("Ldalvik/system/PathClassLoader;", "<init>"),
            ("Ldalvik/system/DelegateLastClassLoader;", "<init>"),
        ],
        effect: "code loaded at run time is not instrumented",
    },
    Api {
        kind: "subprocess",
        calls: &[
            ("Ljava/lang/Runtime;", "exec"),
            ("Ljava/lang/ProcessBuilder;", "start"),
        ],
        effect: "the output of programs that the app starts is not recorded",
    },
    Api {
        kind: "play-services",
        calls: &[
            ("Lcom/google/android/gms/common/api/GoogleApi;", "do"),
            (
                "Lcom/google/android/gms/common/api/GoogleApiClient;",
                "connect",
            ),
        ],
        effect: "Play services answer from their own process, and are recorded only where a spec names the call",
    },
];

pub(super) fn of_call(owner: &str, name: &str) -> Option<Gap> {
    let is_it = |(class, start): &(&str, &str)| *class == owner && name.starts_with(start);
    APIS.iter()
        .position(|api| api.calls.iter().any(is_it))
        .map(Gap::Api)
}

pub(super) fn list(
    apks: &[Original],
    app: &Hierarchy,
    plans: &[Plan],
    has_mapping: bool,
) -> Vec<Uncovered> {
    let mut found = BTreeMap::<(&str, String), BTreeSet<&str>>::new();
    let mut add = |kind, effect: &str, example| {
        found
            .entry((kind, effect.to_owned()))
            .or_default()
            .insert(example);
    };
    for original in apks {
        let files = original
            .apk
            .names()
            .filter(|it| it.starts_with("lib/") && it.ends_with(".so"));
        for library in files.filter_map(|it| it.rsplit('/').next()) {
            add(
                "native-code",
                "what native code does is not recorded",
                library,
            );
        }
        for process in original
            .manifest
            .components
            .iter()
            .flat_map(|it| &it.process)
        {
            add(
                "other-process",
                "only the main process is recorded, not the others",
                process,
            );
        }
    }
    for (gap, caller) in plans.iter().flat_map(|plan| &plan.gaps) {
        match gap {
            Gap::Api(api) => add(APIS[*api].kind, APIS[*api].effect, caller),
            Gap::Overload(method) => add(
                "overload",
                "the runtime has no hook for some overloads",
                method,
            ),
            Gap::Handle(method) => add(
                "method-handle",
                "calls through method handles are not intercepted",
                method,
            ),
        }
    }
    let application = manifest::application(&apks[0].manifest);
    if let Some(class) = application.filter(|it| !app.defines(&signature::descriptor(it))) {
        add(
            "packed",
            "the Application class is not in the APK's code, so the app may be packed",
            class,
        );
    }
    let line = |((kind, effect), examples): ((&str, String), BTreeSet<&str>)| {
        let named: Vec<_> = examples.iter().copied().take(EXAMPLES).collect();
        let more = match examples.len() - named.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        Uncovered::new(kind, format!("{effect} ({}{more})", named.join(", ")))
    };
    let mut lines: Vec<_> = found.into_iter().map(line).collect();
    if !has_mapping
        && app
            .files
            .iter()
            .any(|dex| mapping::ids(dex).next().is_some())
    {
        let detail = "R8 shrank this build: specs match only the names that it kept, and traces carry over to another build only with --mapping";
        lines.push(Uncovered::new("renamed", detail.into()));
    }
    lines
}
