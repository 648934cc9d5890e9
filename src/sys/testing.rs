//! What lets one test run on every system. Its programs are written for Node, which all of them have.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use encoding_rs::Encoding;

use super::modes;

/// What programs print on Windows in various countries.
pub static COMPLAINTS: [(&Encoding, &str); 9] = [
    (encoding_rs::UTF_8, "找不到模块 Zoë"),
    (encoding_rs::GBK, "'tide' 不是内部或外部命令，也不是可运行的程序"),
    (encoding_rs::GBK, "系统找不到指定的路径。"),
    (encoding_rs::GBK, "拒绝访问。"),
    (encoding_rs::BIG5, "系統找不到指定的路徑。"),
    (encoding_rs::SHIFT_JIS, "指定されたパスが見つかりません。"),
    (encoding_rs::EUC_KR, "지정된 경로를 찾을 수 없습니다."),
    (encoding_rs::IBM866, "Системе не удается найти указанный путь."),
    (encoding_rs::WINDOWS_1252, "Le chemin spécifié est introuvable."),
];

/// Node itself, because a version manager's shim needs variables that tests leave out.
static NODE: LazyLock<String> = LazyLock::new(|| {
    let output = Command::new("node").args(["--print", "process.execPath"]).output().expect("the tests need Node");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
});

pub fn node(script: &str) -> Command {
    let mut command = Command::new(&*NODE);
    command.args(["--eval", script]);
    command
}

/// The mode that a writable file has once it is given `mode`.
pub fn kept(mode: u32) -> u32 {
    if modes::ARE_KEPT { mode } else { 0o600 }
}

/// The file that holds the program which is typed as `path`.
pub fn program_file(path: &Path) -> PathBuf {
    if cfg!(windows) { path.with_extension("cmd") } else { path.to_owned() }
}

/// As npm installs one: a small launcher, and a script beside it.
pub fn write_program(path: &Path, script: &str) {
    let script_file = PathBuf::from(format!("{}.cjs", path.display()));
    fs_err::create_dir_all(path.parent().unwrap()).unwrap();
    fs_err::write(&script_file, script).unwrap();
    let call = format!("\"{}\" \"{}\"", *NODE, script_file.display());
    if cfg!(windows) {
        return fs_err::write(program_file(path), format!("@{call} %*\r\n")).unwrap();
    }
    // Another process writes it, because a file that this one has open for writing cannot be run.
    let launcher = format!("#!/bin/sh\nexec {call} \"$@\"\n");
    assert!(
        Command::new("sh").args(["-c", r#"printf %s "$0" >"$1""#, &launcher]).arg(path).status().unwrap().success()
    );
    modes::set(path, 0o755).unwrap();
}

/// As Word or Excel does: on Windows others may then read the file, and no more.
pub fn hold_open(path: &Path) -> std::fs::File {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 1);
    options.read(true).open(path).unwrap()
}
