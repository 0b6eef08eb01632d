// These take the place of nbgrader's views of a mark and of a comment.
// A box shows what the gradebook holds, or else says that it is not saved.

const forms = [];
const isUnsaved = () => forms.some((form) => form.isEdited);
const UNREACHED = 'Is "treebook mark" running? Start it, then click in this box and leave it.';

// A number box drops a decimal comma. What is typed before the marks have loaded would be lost.
$(".score, .extra-credit").attr({ type: "text", inputmode: "decimal" });
$(".score, .extra-credit, .comment").attr("autocomplete", "off").prop("disabled", true);

const Form = Backbone.View.extend({
  initialize() {
    forms.push(this);
    this.$boxes = this.$(this.boxes).prop("disabled", false);
    this.$state = $('<div class="state" role="status">');
    this.$boxes.closest(".panel-heading, .panel-footer").append(this.$state);
    this.$boxes.on("input", () => this.edited());
    this.$boxes.on("blur", () => this.isEdited && this.save());
    this.listenTo(this.model, "change", this.render);
    this.render();
  },

  render() {
    if (!this.isEdited) this.show();
  },

  edited() {
    this.isEdited = true;
    this.version = (this.version ?? 0) + 1;
    this.say("Not saved yet");
  },

  say(text, isProblem = false) {
    this.$state.text(text).toggleClass("problem", isProblem);
  },

  save() {
    this.saving = this.send();
  },

  async send() {
    const version = this.version;
    try {
      const saved = await put(this.model.url(), this.read());
      if (version !== this.version) return;
      this.isEdited = false;
      this.model.set(saved, { silent: true });
      this.say("Saved");
      this.render();
    } catch (error) {
      if (version !== this.version) return;
      this.say(`Not saved. ${error instanceof RangeError ? error.message : UNREACHED}`, true);
    }
  },
});

async function put(url, values) {
  const response = await fetch(url, {
    method: "PUT",
    body: JSON.stringify(values),
    headers: { "X-CSRFToken": getCookie("_xsrf") },
    keepalive: true, // so that it outlasts the page
  });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function points(typed, most = Infinity) {
  const text = typed.normalize("NFKC").trim().replace(",", ".");
  if (text === "") return null;
  if (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= most) return Number(text);
  throw new RangeError(`Give a number from 0${most < Infinity ? ` to ${most}` : ""}.`);
}

GradeUI = Form.extend({
  boxes: ".score, .extra-credit",
  events: {
    "click .full-credit"() {
      this.give(this.model.get("max_score"));
    },
    "click .no-credit"() {
      this.$(".extra-credit").val("");
      this.give(0);
    },
    "click .mark-graded"() {
      this.give(this.$(".score").val() || this.model.get("auto_score"));
    },
  },

  give(mark) {
    this.$(".score").val(mark).focus();
    this.edited();
    this.save();
  },

  read() {
    return {
      manual_score: points(this.$(".score").val(), this.model.get("max_score")),
      extra_credit: points(this.$(".extra-credit").val()),
    };
  },

  show() {
    const grade = this.model.attributes;
    const isInDoubt = grade.needs_manual_grade && (grade.manual_score ?? grade.auto_score) !== null;
    this.$(".score").val(grade.manual_score).attr("placeholder", grade.auto_score);
    this.$(".score").toggleClass("needs_manual_grade", grade.needs_manual_grade);
    this.$(".extra-credit").val(grade.extra_credit).attr("placeholder", 0);
    this.$(".mark-graded").toggle(isInDoubt);
    if (isInDoubt) this.say("Read the answer and its comment again. Give a mark, or press Resolve.");
  },
});

CommentUI = Form.extend({
  boxes: ".comment",

  read() {
    return { manual_comment: this.$boxes.val() };
  },

  show() {
    this.$boxes.val(this.model.get("manual_comment"));
    this.$boxes.attr("placeholder", "A comment for the student, in Markdown");
    autosize(this.$boxes);
    autosize.update(this.$boxes);
  },
});

// Leave once every save has been answered, so that the marker is asked only if one has failed.
async function leaveWhenSaved(leave) {
  document.activeElement.blur();
  await Promise.all(forms.map((form) => form.saving));
  leave();
}

// Ctrl-. and its like. nbgrader's own would save an untouched box, and so confirm a doubtful mark.
FormGrader.prototype.save = leaveWhenSaved;

$(document).on("click", "a[href]:not([target])", function (event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey || !isUnsaved()) return;
  event.preventDefault();
  leaveWhenSaved(() => location.assign(this.href));
});

// A page cannot wait for a save while it closes, so until the gradebook has answered, it asks.
addEventListener("beforeunload", (event) => {
  document.activeElement.blur();
  if (isUnsaved()) event.preventDefault();
});

async function lastGraded() {
  const response = await fetch(`${notebook_id}.ipynb`, { method: "HEAD", cache: "no-store" });
  return response.headers.get("Last-Modified");
}

// While the marker was away, another tab may have saved, or `treebook grade` taken newer work.
const shown = lastGraded();
addEventListener("focus", async () => {
  formgrader.grades?.fetch({ data: { submission_id } });
  formgrader.comments?.fetch({ data: { submission_id } });
  const latest = await lastGraded().catch(() => null);
  if (latest && latest !== (await shown)) location.reload();
});

// Back may bring a whole page out of the browser's memory.
addEventListener("pageshow", (event) => event.persisted && location.reload());
