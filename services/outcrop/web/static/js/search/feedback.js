// Marks on results. They take effect, and enter the address, when the person searches again.

import { button, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { changed, go } from "../route.js";
import { ids } from "./query.js";

const MARKS = { good: "Good result", bad: "Bad result" };

export class Feedback {
  constructor(params) {
    this.params = params;
    this.marks = new Map(Object.keys(MARKS).flatMap((mark) => ids(params, mark).map((id) => [id, mark])));
    this.bar = h(".feedback-bar", { hidden: true, role: "status" });
  }

  marked(mark) {
    return [...this.marks].filter(([, own]) => own === mark).map(([id]) => id);
  }

  buttons(id) {
    const buttons = Object.entries(MARKS).map(([mark, name]) => {
      const attributes = {
        "aria-label": name,
        title: `${name} (${mark[0].toUpperCase()})`,
        "aria-keyshortcuts": mark[0],
        "aria-pressed": this.marks.get(id) === mark,
      };
      return button(`.icon-button.${mark}`, icon(mark), () => this.toggle(id, mark, buttons), attributes);
    });
    return buttons;
  }

  toggle(id, mark, buttons) {
    if (this.marks.get(id) === mark) this.marks.delete(id);
    else this.marks.set(id, mark);
    for (const own of buttons) own.setAttribute("aria-pressed", own.classList.contains(this.marks.get(id)));
    const [good, bad] = Object.keys(MARKS).map((own) => this.marked(own));
    const searchable = good.length > 0 || ["q", "like", "image"].some((name) => this.params.has(name));
    const again = button(".button.primary", "Search again", () => this.searchAgain(), {
      disabled: !searchable,
      title: "Search again (R)",
    });
    fill(this.bar, h("span", `${good.length} good, ${bad.length} bad`, !searchable && ". Mark a good one too."), again);
    this.bar.hidden = good.join() === ids(this.params, "good").join() && bad.join() === ids(this.params, "bad").join();
  }

  searchAgain() {
    go(changed({ good: this.marked("good").join(), bad: this.marked("bad").join(), grain: null }));
  }
}
