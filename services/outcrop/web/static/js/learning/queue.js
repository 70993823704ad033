// The figures that wait for a label, and what has been done with those before them.

import { call } from "../api.js";
import { labelCounts } from "../fields.js";
import { here } from "../session.js";
import { attempt } from "../states.js";
import { percent } from "../words.js";

const BATCH = 40;
const MOST_SUGGESTIONS = 1000;

// Saves go one at a time, so an undo cannot overtake what it undoes.
let saving = Promise.resolve();
let unsaved = 0;
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
export const saved = () => saving;

/** Its items have a `figure`, the `suggested` labels and the `reason` for them. */
export class Queue {
  waiting = [];
  past = [];
  seen = new Set();
  pageToken = "";
  exhausted = false;

  constructor({ classifier, wrong, filter, signal, onchange }) {
    Object.assign(this, { classifier, wrong, filter, signal, onchange, collection: here().collection });
    const adopt = ({ detail }) => {
      for (const { figure } of this.waiting) if (figure.id === detail.id) figure.labels = detail.labels;
      onchange();
    };
    addEventListener("labelled", adopt, { signal });
  }

  get labelled() {
    return this.past.filter(({ given }) => given).length;
  }

  async fetchMore() {
    await saving;
    const fresh = (await (this.classifier ? this.suggestions() : this.unlabelled())).filter(
      ({ figure }) => !this.seen.has(figure.id),
    );
    for (const { figure } of fresh) this.seen.add(figure.id);
    this.waiting.push(...fresh);
    this.exhausted ||= !fresh.length;
  }

  async suggestions() {
    const { name, version } = this.classifier;
    const [kind, limit] = [
      this.wrong ? "SUGGESTION_KIND_WRONG" : "SUGGESTION_KIND_NEXT",
      Math.min(MOST_SUGGESTIONS, BATCH + this.seen.size - (this.wrong ? 0 : this.labelled)),
    ];
    const { suggestions } = await call(
      "Classification/SuggestLabels",
      here({ name, version, kind, limit, filter: this.filter }),
      this.signal,
    );
    return suggestions.map(({ figure, prediction, reason }) => {
      const suggested = this.classifier.classes.includes(prediction.label)
        ? [prediction.label, ...prediction.otherLabels]
        : [];
      return {
        figure,
        suggested,
        reason: this.wrong ? `${percent(prediction.confidence)} sure, but it is ${reason}` : reason,
      };
    });
  }

  /** Before there is a classifier, a figure's kind is the suggestion. */
  async unlabelled() {
    this.known ??= (await labelCounts(this.signal)).slice(0, 1000).map(([text]) => ({ text }));
    const filter = this.known.length
      ? [...this.filter, { field: "label", anyOf: { values: this.known }, negate: true }]
      : this.filter;
    const page = await call(
      "Figure/ListFigures",
      here({ filter, pageSize: BATCH, pageToken: this.pageToken }),
      this.signal,
    );
    [this.pageToken, this.exhausted] = [page.nextPageToken, !page.nextPageToken];
    return page.figures.map((figure) => ({
      figure,
      suggested: [figure.subkind || figure.kind],
      reason: "The kind that Outcrop sees in it",
    }));
  }

  /** A label that was in doubt is replaced. Any others stay. */
  label(given) {
    const item = this.waiting.shift();
    const doubted = item.figure.labels.filter((label) => this.classifier?.classes.includes(label));
    const kept = item.figure.labels.filter((label) => !(doubted.length === 1 && label === doubted[0]));
    const step = { item, given };
    this.past.push(step);
    this.save(item.figure, [...new Set([...kept, ...given])], () => {
      if (!this.past.includes(step)) return;
      this.past.splice(this.past.indexOf(step), 1);
      this.waiting.unshift(item);
    });
  }

  skip() {
    this.past.push({ item: this.waiting.shift() });
  }

  undo() {
    const step = this.past.pop();
    this.waiting.unshift(step.item);
    if (step.given) this.save(step.item.figure, step.item.figure.labels, () => {});
  }

  save(figure, labels, takeBack) {
    unsaved += 1;
    saving = saving.then(async () => {
      const request = { collection: this.collection, figures: [{ figureId: figure.id, labels }] };
      const worked = await attempt(() => call("Figure/SetLabels", request));
      unsaved -= 1;
      if (worked) return;
      takeBack();
      this.onchange();
    });
  }
}
