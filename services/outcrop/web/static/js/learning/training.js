// Starts a training, and follows it.

import { call, stream } from "../api.js";
import { button, field, h, select } from "../dom.js";
import { labelCounts } from "../fields.js";
import { go, link, reload } from "../route.js";
import { here, status } from "../session.js";
import { ask, attempt, failure, progressBar } from "../states.js";
import { number, percent } from "../words.js";
import { saved } from "./queue.js";

const TYPES = ["auto", "linear", "logistic", "svm-linear", "svm-quadratic", "svm-intersection", "rusboost", "knn"];
const TITLE = "train ";

export const isTraining = ({ state, title }) => state === "JOB_STATE_RUNNING" && title.startsWith(TITLE);

/** With a `former` version, its settings are kept. `taken` are the names that a new classifier cannot have. */
export function askToTrain(former, taken, signal) {
  attempt(async () => {
    await saved();
    const [counts, { spaces }] = await Promise.all([labelCounts(signal), status(signal)]);
    const settings = former?.settings ?? { type: "auto", space: spaces[0]?.name, labels: [] };
    const choice = ([label, count]) =>
      h(
        "label.check",
        h("input", {
          type: "checkbox",
          name: "label",
          value: label,
          checked: !settings.labels.length || settings.labels.includes(label),
        }),
        h("span", label),
        h("span.count", number(count)),
      );
    const options = (names) => [...new Set(names)].map((name) => [name, name]);
    const body = [
      !former &&
        field("Name", h("input", { name: "name", required: true, maxlength: 64, placeholder: "Such as lithology" })),
      h("fieldset", h("legend", "Labels to tell apart"), h(".label-list", counts.map(choice))),
      h(
        ".origin",
        field("Method", select(options([...TYPES, settings.type]), settings.type, null, { name: "type" })),
        spaces.length > 1 &&
          field(
            "Space",
            select(options([...spaces.map(({ name }) => name), settings.space, "auto"]), settings.space, null, {
              name: "space",
            }),
          ),
      ),
    ];
    ask(former ? `Train ${former.name} again` : "Train a classifier", body, "Train", async (data) => {
      const [name, labels] = [former?.name ?? data.get("name").trim(), data.getAll("label")];
      if (!former && taken.includes(name))
        throw new Error(`There is a classifier “${name}” already. Choose another name, or train that one again.`);
      if (labels.length < 2) throw new Error("Choose at least two labels.");
      const chosen = {
        type: data.get("type"),
        space: data.get("space") ?? "",
        labels: labels.length < counts.length ? labels : [],
      };
      const { job } = await call(
        "Classification/TrainClassifier",
        here({ name, settings: { ...settings, ...chosen }, activate: true }),
      );
      go(link("train", { name, job: job.id }));
    });
  });
}

export function jobPanel(id, signal) {
  const [heading, step, bar] = [
    h("h2", "Training"),
    h("p.muted", { role: "status" }, "Starting"),
    progressBar("Training", 0),
  ];
  const cancel = button(".button.quiet", "Cancel", () => attempt(() => call("Job/CancelJob", here({ id }))));
  const panel = h("section.panel.job", h(".panel-head", heading, cancel), bar, step);
  async function follow() {
    for await (const { job } of stream("Job/WatchJob", here({ id }), signal)) {
      const name = job.title.slice(TITLE.length);
      [heading.textContent, step.textContent, bar.value] = [
        `Training ${name}`,
        `${job.message} (${percent(job.progress)})`,
        job.progress,
      ];
      if (job.state === "JOB_STATE_DONE") go(link("train", { name, version: job.version }), { replace: true });
      if (job.state === "JOB_STATE_FAILED") panel.replaceChildren(failure(job));
    }
  }
  follow().catch((error) => signal.aborted || panel.replaceChildren(failure(error, reload)));
  return panel;
}
