//! Starts activities, and asks what is on the screen.

use super::{Remote, Result};

/// `FLAG_ACTIVITY_NEW_TASK` and `FLAG_ACTIVITY_RESET_TASK_IF_NEEDED`, as a home screen sets them.
const LAUNCH_FLAGS: &str = "0x10200000";

impl Remote {
    /// Does what a tap on the app's icon does.
    pub(super) fn start_as_launcher(&self, component: &str) -> Result<()> {
        let category = "android.intent.category.LAUNCHER";
        let rest = ["-c", category, "-f", LAUNCH_FLAGS, "-n", component];
        self.start_activity("android.intent.action.MAIN", &rest)
    }

    pub(super) fn open_link(&self, package: &str, url: &str) -> Result<()> {
        self.start_activity("android.intent.action.VIEW", &["-d", url, package])
    }

    fn start_activity(&self, action: &str, rest: &[&str]) -> Result<()> {
        let start = ["am", "start", "--user", "0", "-a", action];
        self.run(&[&start, rest].concat()).map(drop)
    }

    /// The package of the activity in front.
    pub(super) fn foreground(&self) -> Result<Option<String>> {
        let dump = self.line("dumpsys activity activities")?;
        let resumed = dump.lines().find(|line| line.contains("ResumedActivity"));
        let component = resumed.and_then(|line| line.split(' ').find(|word| word.contains('/')));
        let package = component.and_then(|it| it.split('/').next());
        Ok(package.map(Into::into))
    }

    pub(super) fn is_keyboard_shown(&self) -> Result<bool> {
        let dump = self.line("dumpsys input_method")?;
        Ok(dump.contains("mInputShown=true"))
    }
}
