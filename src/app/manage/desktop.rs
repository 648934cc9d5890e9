//! The `dsh-smc` command for users of the desktop app, who may have no Node: a script that has the app run it.

use std::io;
use std::path::PathBuf;

use crate::app::App;
use crate::bridge::command_script;
use crate::error::Result;
use crate::runtime::{Kind, RUN_AS_NODE};
use crate::store::cache::Cached;
use crate::sys::modes;

const BATCH_FILE: &str = "dsh-smc.cmd";
const EXECUTABLE: u32 = 0o700;

impl App {
    /// `None` outside the desktop app.
    pub fn desktop_command(&self) -> Option<PathBuf> {
        self.command_file().filter(|file| file.is_file()).map(|file| file.to_path_buf())
    }

    /// Written at each start of the app, so that it follows the app and this package wherever they move.
    pub(super) fn keep_desktop_command(&self) -> Result<()> {
        let Some(file) = self.command_file().filter(|_| self.moves_store) else { return Ok(()) };
        let paths = [&self.env.runtime.executable, &command_script(&self.env), &self.env.home];
        let [app, script, home] = paths.map(|path| path.to_string_lossy().into_owned());
        let is_batch = file.ends_with(BATCH_FILE);
        file.write(if is_batch { batch_file(&app, &script, &home) } else { shell_script(&app, &script) }.as_bytes())?;
        match modes::set(&file, EXECUTABLE) {
            // The store is away, so nothing was written.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            set => Ok(set?),
        }
    }

    fn command_file(&self) -> Option<Cached> {
        let name = if std::env::consts::OS == "windows" { BATCH_FILE } else { "dsh-smc" };
        (self.env.runtime.kind == Kind::Electron).then(|| self.layout.cache().join("bin").join(name))
    }
}

fn shell_script(app: &str, script: &str) -> String {
    let [app, script] = [app, script].map(|path| path.replace('\'', r"'\''"));
    format!("#!/bin/sh\nexport {RUN_AS_NODE}=1\nexec '{app}' '{script}' \"$@\"\n")
}

/// cmd.exe reads each line in the console's code page, so a path that is not ASCII needs care.
/// Usually only the home folder's name is the trouble, and a variable stands for that.
fn batch_file(app: &str, script: &str, home: &str) -> String {
    let set = |name: &str, path: &str| {
        let in_home = path.strip_prefix(home).filter(|rest| rest.starts_with('\\'));
        let (start, rest) = in_home.map_or(("", path), |rest| ("%USERPROFILE%", rest));
        format!("set \"{name}={start}{}\"\n", rest.replace('%', "%%"))
    };
    let mut paths = set("DSH_SMC_APP", app) + &set("DSH_SMC_SCRIPT", script);
    if !paths.is_ascii() {
        // Without `<nul`, `chcp` would swallow our stdin.
        let remember = r#"for /f "tokens=2 delims=:." %%p in ('chcp ^<nul') do set "DSH_SMC_PAGE=%%p""#;
        paths = format!("{remember}\nchcp 65001 <nul >nul\n{paths}chcp %DSH_SMC_PAGE% <nul >nul\n");
    }
    let run = r#""%DSH_SMC_APP%" "%DSH_SMC_SCRIPT%" %*"#;
    let text = format!("@echo off\nsetlocal DisableDelayedExpansion\n{paths}set {RUN_AS_NODE}=1\n{run}\n");
    text.replace('\n', "\r\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::runtime::Runtime;
    use crate::testing::Home;

    fn in_desktop_app(executable: &str) -> Home {
        let mut home = Home::new();
        home.env.runtime = Runtime { kind: Kind::Electron, executable: home.path(executable) };
        home.app = App::open_in_dsh(home.env.clone());
        home
    }

    #[test]
    fn only_the_desktop_app_gets_a_script_and_it_follows_the_app() {
        let mut home = in_desktop_app("Downloads/app");
        let command = home.call("/page/command", json!({}))["path"].clone();
        let text = || fs_err::read_to_string(command.as_str().unwrap()).unwrap();
        assert!(text().contains("Downloads"));

        home.env.runtime.executable = home.path("Applications/app");
        App::open_in_dsh(home.env.clone()).start();
        assert!(text().contains("Applications") && !text().contains("Downloads"));

        home.env.runtime = Runtime::default();
        home.app = App::open_in_dsh(home.env.clone());
        assert_eq!(home.call("/page/command", json!({})), json!({ "ok": true, "path": null }));
        assert!(text().contains("Applications"));
    }

    #[test]
    fn a_batch_file_keeps_paths_as_text() {
        let plain = batch_file(r"C:\100%PATH%\app.exe", r"C:\林\dsh-smc.js", r"C:\林");
        assert!(plain.contains("set \"DSH_SMC_APP=C:\\100%%PATH%%\\app.exe\"\r\n") && !plain.contains("chcp"));
        assert!(plain.contains(r"=%USERPROFILE%\dsh-smc.js"), "{plain}");
        let chinese = batch_file(r"D:\软件\app.exe", r"C:\dsh-smc.js", r"C:\林");
        let order = ["chcp 65001", "软件", "chcp %DSH_SMC_PAGE%", "%*"].map(|part| chinese.find(part).unwrap());
        assert!(order.is_sorted(), "{chinese}");
    }
}
