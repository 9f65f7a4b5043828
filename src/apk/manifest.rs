//! What an APK's manifest declares, as plain data.

use super::xml::{Document, Element, Malformed, Value};

/// The `android:` attributes that Reprise reads or sets, with their ids in `android.R.attr`.
#[allow(missing_docs, reason = "each is named after its attribute")]
pub mod attribute {
    use crate::apk::xml::Attribute;

    const fn android(name: &'static str, id: u32) -> Attribute {
        Attribute { name, id }
    }

    pub const NAME: Attribute = android("name", 0x0101_0003);
    pub const HAS_CODE: Attribute = android("hasCode", 0x0101_000c);
    pub const ENABLED: Attribute = android("enabled", 0x0101_000e);
    pub const DEBUGGABLE: Attribute = android("debuggable", 0x0101_000f);
    pub const EXPORTED: Attribute = android("exported", 0x0101_0010);
    pub const PROCESS: Attribute = android("process", 0x0101_0011);
    pub const TARGET_PACKAGE: Attribute = android("targetPackage", 0x0101_0021);
    pub const MIN_SDK: Attribute = android("minSdkVersion", 0x0101_020c);
    pub const VERSION_CODE: Attribute = android("versionCode", 0x0101_021b);
    pub const VERSION_NAME: Attribute = android("versionName", 0x0101_021c);
    pub const TARGET_SDK: Attribute = android("targetSdkVersion", 0x0101_0270);
    pub const ALLOW_BACKUP: Attribute = android("allowBackup", 0x0101_0280);
    pub const SPLIT_REQUIRED: Attribute = android("isSplitRequired", 0x0101_0591);
    pub const REQUIRED_SPLIT_TYPES: Attribute = android("requiredSplitTypes", 0x0101_064e);
    pub const BACK_CALLBACK: Attribute = android("enableOnBackInvokedCallback", 0x0101_066c);
}

/// The API level that Android gives to a preview named by its codename.
const PREVIEW_API: u32 = 10_000;

/// The facts of a manifest. Class names are complete, with dots.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Manifest {
    /// The application id.
    pub package: String,
    /// The name of this split, or `None` for a base APK.
    pub split: Option<String>,
    /// Whether Android refuses to install this base alone.
    pub needs_splits: bool,
    /// `versionCode`.
    pub version_code: u32,
    /// `versionName`, unless it is missing or kept in a resource.
    pub version_name: Option<String>,
    /// `minSdkVersion`.
    pub min_sdk: u32,
    /// `targetSdkVersion`.
    pub target_sdk: u32,
    /// The Application class, if the app has its own.
    pub application: Option<String>,
    /// The first enabled activity or alias that a home screen would list.
    pub launcher: Option<String>,
    /// Whether `run-as` and debuggers may attach.
    pub debuggable: bool,
    /// The permissions that the app asks for.
    pub permissions: Vec<String>,
    /// The `<instrumentation>` classes.
    pub instrumentations: Vec<String>,
    /// Activities, services, receivers and providers.
    pub components: Vec<Component>,
}

/// An activity, service, receiver or provider.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Component {
    /// Its class.
    pub class: String,
    /// The process it runs in, if that is not the app's main one.
    pub process: Option<String>,
}

impl Manifest {
    /// Reads the facts out of a manifest.
    pub fn read(xml: &Document) -> Result<Self, Malformed> {
        let root = xml.root();
        let package = xml.plain(root, "package");
        let package = package.ok_or(Malformed("it names no package"))?;
        let first = |name| xml.children(root, name).first().copied();
        let (application, sdk) = (first("application"), first("uses-sdk"));
        let class = |element| Some(qualify(&package, &xml.text(element, attribute::NAME)?));
        let is_set = |element, flag| xml.get(element, flag) == Some(Value::Bool(true));
        let api = |level| match xml.get(sdk?, level)? {
            Value::Int(api) => Some(api),
            Value::Text(name) => Some(name.parse().unwrap_or(PREVIEW_API)),
            _ => None,
        };
        let inside = |names: &[&str]| -> Vec<Element> {
            let children = |name: &&str| application.map(|parent| xml.children(parent, name));
            names.iter().filter_map(children).flatten().collect()
        };
        let main_process = application.and_then(|it| xml.text(it, attribute::PROCESS));
        let main_process = main_process.unwrap_or_else(|| package.clone());
        let component = |element| {
            let process = xml.text(element, attribute::PROCESS);
            Some(Component {
                class: class(element)?,
                process: process.filter(|name| *name != main_process),
            })
        };
        let components = inside(&["activity", "service", "receiver", "provider"]);
        let mut activities = inside(&["activity", "activity-alias"]).into_iter();
        let permissions = ["uses-permission", "uses-permission-sdk-23"].into_iter();
        let permissions = permissions.flat_map(|name| xml.children(root, name));
        let instrumentations = xml.children(root, "instrumentation").into_iter();
        let required_types = xml.text(root, attribute::REQUIRED_SPLIT_TYPES);
        let min_sdk = api(attribute::MIN_SDK).unwrap_or(1);
        Ok(Self {
            split: xml.plain(root, "split").filter(|name| !name.is_empty()),
            needs_splits: is_set(root, attribute::SPLIT_REQUIRED)
                || application.is_some_and(|it| is_set(it, attribute::SPLIT_REQUIRED))
                || required_types.is_some_and(|types| !types.is_empty()),
            version_code: match xml.get(root, attribute::VERSION_CODE) {
                Some(Value::Int(code)) => code,
                _ => 0,
            },
            version_name: xml.text(root, attribute::VERSION_NAME),
            min_sdk,
            target_sdk: api(attribute::TARGET_SDK).unwrap_or(min_sdk),
            application: application.and_then(class),
            launcher: activities.find(|&it| is_launcher(xml, it)).and_then(class),
            debuggable: application.is_some_and(|it| is_set(it, attribute::DEBUGGABLE)),
            permissions: permissions
                .filter_map(|it| xml.text(it, attribute::NAME))
                .collect(),
            instrumentations: instrumentations.filter_map(class).collect(),
            components: components.into_iter().filter_map(component).collect(),
            package,
        })
    }
}

fn qualify(package: &str, class: &str) -> String {
    match class.find('.') {
        Some(0) => format!("{package}{class}"),
        Some(_) => class.to_owned(),
        None => format!("{package}.{class}"),
    }
}

fn is_launcher(xml: &Document, activity: Element) -> bool {
    let lists = |filter, tag, name| {
        let mut children = xml.children(filter, tag).into_iter();
        children.any(|child| xml.text(child, attribute::NAME).as_deref() == Some(name))
    };
    xml.get(activity, attribute::ENABLED) != Some(Value::Bool(false))
        && xml.children(activity, "intent-filter").iter().any(|&it| {
            lists(it, "action", "android.intent.action.MAIN")
                && lists(it, "category", "android.intent.category.LAUNCHER")
        })
}
