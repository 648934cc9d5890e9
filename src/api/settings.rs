//! The settings, each of which applies at once.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::operation::{Access, Nothing, Operation};
use crate::app::App;
use crate::error::{Error, Result};
use crate::store::settings::Settings;

pub fn operations() -> Vec<Operation> {
    vec![Operation::new(Access::Get, "/settings", get), Operation::new(Access::Post, "/settings/save", save)]
}

#[derive(Serialize, JsonSchema)]
pub struct SettingsAnswer {
    pub settings: Settings,
    /// What is wrong with the store.
    pub problems: Vec<Error>,
    /// The parts of the plugin that do not work in this DSH.
    pub stopped: Vec<Error>,
}

pub fn get(app: &App, _: Nothing) -> Result<SettingsAnswer> {
    let settings = Settings { rest: Default::default(), ..Settings::clone(&app.settings.get()) };
    Ok(SettingsAnswer { settings, problems: app.problems(), stopped: app.parts.problems() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SettingsChange {
    pub enabled: Option<bool>,
    pub announce_to_agent: Option<bool>,
    pub catalog_budget: Option<u32>,
    pub suggest: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SaveSettings {
    pub settings: SettingsChange,
}

pub fn save(app: &App, SaveSettings { settings: change }: SaveSettings) -> Result<SettingsAnswer> {
    app.settings.update(&app.lock()?, |settings| {
        settings.enabled = change.enabled.unwrap_or(settings.enabled);
        settings.announce_to_agent = change.announce_to_agent.unwrap_or(settings.announce_to_agent);
        settings.catalog_budget = change.catalog_budget.unwrap_or(settings.catalog_budget);
        settings.suggest = change.suggest.unwrap_or(settings.suggest);
        Ok(())
    })?;
    get(app, Nothing {})
}
