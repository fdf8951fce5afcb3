// The fields for a game's options, made from what /v1/games says about them.

import { h, refill } from "../lib/dom.js";
import { amount, field } from "../lib/fields.js";
import { valuesOf } from "../lib/form-values.js";
import { houseRules, nested, valueIn } from "../lib/games.js";

/** @param {Setting} setting */
export const isHouseRule = (setting) => setting.house_rules.length > 0;

/** @param {Setting} setting @param {string} [hint] */
export function optionField(setting, hint = setting.help) {
  const { name, label, type, suggested: value } = setting;
  if (type === "boolean") return field(label, name, { type: "checkbox", checked: value, hint });
  if (type === "players") return field(label, name, { lines: true, rows: 1, hint: `One name to a line. ${hint}` });
  const values = setting.values ?? (isHouseRule(setting) && [setting.default, ...setting.house_rules.map((rule) => rule.value)]);
  if (!values) return amount(label, name, { value, hint });
  const options = values.map((each) => (each === null ? ["", "not set"] : [each, each]));
  return field(label, name, { options, value, hint, "data-number": type === "integer" });
}

/** The fields for these house rules, folded away. @param {Game} game @param {Setting[]} settings */
export function houseRuleFields(game, settings) {
  const fields = new Map(settings.map((setting) => [setting, optionField(setting)]));
  const summary = h("summary");
  const folded = h("details", { class: "house-rules", oninput: showChoice }, summary, h("div", { class: "fields" }, [...fields.values()]));

  /** A field that is at its default is left out, since another option may exclude it. */
  const chosen = () => Object.fromEntries(Object.entries(valuesOf(folded)).filter(([name, value]) => value !== settings.find((it) => it.name === name).default));

  function showChoice() {
    const set = chosen();
    const excluded = settings.filter(({ name }) => name in set).flatMap((it) => it.excludes ?? []);
    fields.forEach((element, { name }) => (element.hidden = excluded.includes(name)));
    refill(summary, `House rules: ${houseRules(game, nested(chosen())).join("; ") || "none"}`);
  }

  /** Sets each field to the value in these options, or else to its default. @param {Row} options */
  function setTo(options) {
    for (const [setting, { control }] of fields) {
      const value = valueIn(options, setting.name) ?? setting.default;
      if (setting.type === "boolean") Object.assign(control, { checked: value });
      else control.value = value ?? "";
    }
    showChoice();
  }

  showChoice();
  return {
    element: settings.length > 0 && folded,
    chosen,
    setTo,
    /** Replaces the house rules among a form's values with those that are chosen. @param {Row} values @returns {Row} */
    amongValues: (values) => ({ ...Object.fromEntries(Object.entries(values).filter(([name]) => !settings.some((it) => it.name === name))), ...chosen() }),
  };
}
