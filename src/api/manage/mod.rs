//! Operations that change the library. Each takes `dryRun`, and answers with its plan and the id to undo.

pub mod history;
pub mod links;
pub mod register;
pub mod sets;
pub mod skills;
pub mod store;

use schemars::JsonSchema;
use serde::Deserialize;

use super::operation::Operation;

pub fn operations() -> Vec<Operation> {
    let families = [
        skills::operations,
        links::operations,
        register::operations,
        sets::operations,
        history::operations,
        store::operations,
    ];
    families.into_iter().flat_map(|family| family()).collect()
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mode {
    /// Only shows the plan.
    #[serde(default)]
    pub dry_run: bool,
}
