//! Well-known developer tools: what each is for, and how it is asked for its version and help.

use std::path::Path;

pub struct Known {
    pub name: &'static str,
    pub purpose: &'static str,
    pub version: &'static [&'static str],
    pub help: &'static [&'static str],
}

/// The only arguments that an unknown command gets. Short flags and bare words could do work: `shutdown -h`.
const USUAL: Known = Known { name: "", purpose: "", version: &["--version"], help: &["--help"] };

const fn tool(name: &'static str, purpose: &'static str) -> Known {
    Known { name, purpose, ..USUAL }
}

const fn asked(known: Known, version: &'static [&'static str], help: &'static [&'static str]) -> Known {
    Known { version, help, ..known }
}

pub const ALL: &[Known] = &[
    asked(tool("aws", "Manage Amazon Web Services"), &["--version"], &["help"]),
    tool("az", "Manage Microsoft Azure"),
    tool("brew", "Install packages with Homebrew"),
    tool("bun", "Run, test and bundle JavaScript and TypeScript"),
    tool("cargo", "Build, test and publish Rust packages"),
    tool("clang", "Compile C and C++"),
    tool("cmake", "Configure and drive C and C++ builds"),
    tool("conda", "Manage Conda environments and packages"),
    tool("curl", "Make HTTP requests and download files"),
    tool("deno", "Run JavaScript and TypeScript"),
    tool("docker", "Build and run containers"),
    tool("dotnet", "Build and run .NET projects"),
    tool("fd", "Find files by name"),
    asked(tool("ffmpeg", "Convert and edit audio and video"), &["-version"], &["-help"]),
    tool("gcc", "Compile C and C++"),
    tool("gcloud", "Manage Google Cloud"),
    tool("gh", "Work with GitHub pull requests, issues and releases"),
    tool("git", "Version control: commits, branches and history"),
    tool("glab", "Work with GitLab merge requests, issues and pipelines"),
    asked(tool("go", "Build, test and run Go programs"), &["version"], &["help"]),
    tool("gpg", "Encrypt, sign and verify files"),
    tool("gradle", "Build Java and Kotlin projects"),
    asked(tool("helm", "Install and upgrade Kubernetes charts"), &["version", "--short"], &["--help"]),
    asked(tool("java", "Run Java programs"), &["-version"], &["-help"]),
    tool("jq", "Filter and transform JSON"),
    asked(tool("kubectl", "Manage Kubernetes clusters"), &["version", "--client"], &["--help"]),
    tool("magick", "Convert, resize and edit images"),
    tool("make", "Run the targets of a Makefile"),
    tool("micromamba", "Manage Conda environments and packages"),
    tool("mvn", "Build Java projects with Maven"),
    tool("mysql", "Query MySQL databases"),
    tool("node", "Run JavaScript"),
    tool("npm", "Install JavaScript packages and run their scripts"),
    asked(tool("openssl", "Work with certificates, keys and digests"), &["version"], &["help"]),
    tool("pandoc", "Convert documents between formats"),
    tool("php", "Run PHP"),
    tool("pip", "Install Python packages"),
    tool("pnpm", "Install JavaScript packages and run their scripts"),
    tool("podman", "Build and run containers"),
    tool("psql", "Query PostgreSQL databases"),
    tool("python3", "Run Python"),
    tool("redis-cli", "Query Redis"),
    tool("rg", "Search the text of files"),
    tool("rsync", "Copy and synchronise folders"),
    tool("ruby", "Run Ruby"),
    tool("rustup", "Install and switch Rust toolchains"),
    tool("sqlite3", "Query SQLite databases"),
    asked(tool("ssh", "Run commands on other machines"), &["-V"], &["--help"]),
    tool("tar", "Pack and unpack archives"),
    tool("terraform", "Plan and apply infrastructure changes"),
    asked(tool("tmux", "Keep terminal sessions running"), &["-V"], &["--help"]),
    asked(tool("unzip", "Unpack ZIP archives"), &["-v"], &["-h"]),
    tool("uv", "Manage Python projects, tools and versions"),
    tool("wget", "Download files"),
    tool("yarn", "Install JavaScript packages and run their scripts"),
    tool("yq", "Filter and transform YAML"),
];

/// What is known of a command, by name or by path.
pub fn about(command: &Path) -> &'static Known {
    ALL.iter().find(|known| command.file_stem().is_some_and(|stem| stem == known.name)).unwrap_or(&USUAL)
}
