/* A Boltzmann machine at work, beside its recent past or beside the Boltzmann law. */
import { exact, sum, sweep } from "../algorithms.js";
import { Chart, decades } from "../parts/chart.js";
import { entry } from "../parts/controls.js";
import { clamping, drawNetwork, nameOf } from "../parts/network.js";
import { counted, fixed, percent, range } from "../parts/numbers.js";
import { paced } from "../parts/stage.js";

/** What both figures share. `seen(s)` hears of each sweep, and `changed()` of each new law. */
function machine(stage, sheet, { seen, changed = () => {} }) {
  const { net, setup } = stage;
  const state = {
    T: setup.temperature,
    clamp: net.biases.map(() => null),
    s: net.biases.map(() => 0),
  };
  const hold = () => {
    state.s = state.s.map((on, i) => state.clamp[i] ?? on);
    changed();
  };
  stage.controls.temperature(entry(state, "T", changed));
  return Object.assign(state, {
    sweeps: paced(() => {
      sweep(net, state.s, state.clamp, state.T);
      seen(state.s);
    }),
    draw() {
      const edit = { edited: () => stage.changed(changed()) };
      const { s: activity, clamp } = state;
      sheet.title("press a unit to hold it; drag a number");
      drawNetwork(sheet, net, {
        activity,
        colour: "gibbs",
        clamp,
        places: setup.places,
        top: setup.places || net.labels ? 38 : 26,
        edit,
        press: clamping(net, clamp, hold),
      });
    },
  });
}

/** A stretch of one long run that prejudges nothing. It ends with as few units on as it can, and
    of such stretches it is the one whose shares are nearest to the true means. */
function opening(net, { clamp, T }, length) {
  const [s, { means }] = [clamp.map(() => 0), exact(net, clamp, T)];
  const run = range(50 * length).map(() => (sweep(net, s, clamp, T), [...s]));
  const ends = range(run.length).slice(length);
  const fewest = Math.min(...ends.map((t) => sum(run[t])));
  const stretches = ends
    .filter((t) => sum(run[t]) === fewest)
    .map((t) => run.slice(t + 1 - length, t + 1));
  const errors = stretches.map((states) =>
    Math.max(...means.map((mean, i) => Math.abs(sum(states.map((on) => on[i])) / length - mean))),
  );
  return stretches[errors.indexOf(Math.min(...errors))];
}

export function thinkingFigure(stage) {
  const { net } = stage;
  const [REMEMBERED, SPEED] = [80, 8];
  const [network, past] = [stage.panel(215), stage.panel(215)];
  let [states, counts, total] = [[]];

  function seen(s) {
    states = [...states.slice(1 - REMEMBERED), [...s]];
    counts = counts.map((count, i) => count + s[i]);
    total += 1;
  }
  const changed = () => ([counts, total] = [net.biases.map(() => 0), 0]);
  const running = machine(stage, network, { seen, changed });
  stage.player({ step: 1 / SPEED });
  changed();
  opening(net, running, REMEMBERED).forEach(seen);
  running.s = [...states.at(-1)];

  return {
    edited: changed,
    run: (seconds) => running.sweeps(SPEED * seconds),
    draw() {
      running.draw();
      past.title("when each unit was on");
      past.hint("Each percentage counts from your last change.");
      const [left, width, row] = [78, 216 / REMEMBERED, 190 / running.s.length];
      counts.forEach((count, i) => {
        const [y, tall] = [6 + i * row, 0.72 * row];
        const ticks = states.map((s, t) =>
          s[i] ? `M${left + t * width} ${y}h${width}v${tall}h${-width}z` : "",
        );
        past.box("area tint", [left, y], REMEMBERED * width, tall);
        past.add("path", "area gibbs", { d: ticks.join("") });
        past.text("small end", [left - 7, y + tall / 2], nameOf(net, i).slice(0, 11));
        past.text("small soft end", [332, y + tall / 2], total ? percent(count / total) : "–");
      });
      const since = left + (REMEMBERED - total) * width;
      if (total < REMEMBERED)
        past.line("gold", [
          [since, 2],
          [since, 194],
        ]);
      past.text("small soft start", [left, 204], `${REMEMBERED / SPEED} seconds ago`);
      past.text("small soft end", [left + REMEMBERED * width, 204], "now");
      if (!total) return "Nothing has been counted yet.";
      const mostly = range(counts.length)
        .filter((i) => counts[i] > (2 / 3) * total)
        .map((i) => nameOf(net, i));
      return `On for more than two thirds of ${counted(total, "sweep")}: ${mostly.join(", ") || "no unit"}.`;
    },
  };
}

export function samplingFigure(stage) {
  const { net } = stage;
  const network = stage.panel(net.inputs.length === 1 && !net.mask[0][2] ? 84 : 200, "strip");
  const [bars, error] = [stage.panel(230), stage.panel(230)];
  const names = range(2 ** net.biases.length).map((k) =>
    k.toString(2).padStart(net.biases.length, "0"),
  );
  const state = { speed: 20 };
  let counts, total, law, distances;

  const distance = () => sum(law.map((chance, k) => Math.abs(counts[k] / total - chance))) / 2;
  const point = () => [Math.log10(total), Math.log10(distance())];
  function seen(s) {
    counts[names.indexOf(s.join(""))] += 1;
    total += 1;
    if (Math.log10(total) > (distances.at(-1)?.[0] ?? -1) + 0.02) distances.push(point());
  }
  function changed() {
    const { states, chances } = exact(net, running.clamp, running.T);
    law = names.map((name) => chances[states.findIndex((s) => s.join("") === name)] ?? 0);
    [counts, total, distances] = [names.map(() => 0), 0, []];
  }
  const running = machine(stage, network, { seen, changed });
  stage.controls.choice(
    "sweeps a second",
    { 2: 2, 20: 20, "20,000": 20000 },
    entry(state, "speed"),
  );
  stage.player();
  changed();

  return {
    edited: changed,
    run: (seconds) => running.sweeps(state.speed * seconds),
    draw() {
      running.draw();
      const tallest = Math.max(...law, Math.max(...counts) / (total || 1));
      const top = Math.min(1.2, Math.max(0.7, 1.3 * tallest));
      const chart = new Chart(bars, { x: [-0.6, names.length - 0.4], y: [0, top] });
      const yTicks = [0, 0.25, 0.5, 0.75, 1]
        .filter((share) => share <= top)
        .map((share) => [share, percent(share)]);
      chart.axes("state", "share of the sweeps", {
        xTicks: names.map((name, k) => [k, name]),
        yTicks,
      });
      law.forEach((chance, k) => {
        chart.bar("gibbs pale", k, 0.72, total && counts[k] / total);
        chart.line("ink heavy", [
          [k - 0.4, chance],
          [k + 0.4, chance],
        ]);
      });
      bars.circle(
        "area gibbs",
        [chart.at([names.indexOf(running.s.join("")), 0])[0], chart.bottom],
        4.5,
      );
      chart.legend(
        [
          ["gibbs pale wide", "counted"],
          ["ink heavy", "Boltzmann law"],
        ],
        { row: true },
      );
      bars.title(`after ${counted(total, "sweep")}`);

      const graph = new Chart(error, { x: [0, 6], y: [-3.6, 0] });
      graph.axes("sweeps", "", { xTicks: decades(0, 4, 2), yTicks: decades(-3, 0) });
      graph.line("soft dashed thin", [
        [0, 0],
        [6, -3],
      ]);
      graph.line("gibbs", distances);
      if (total) error.circle("area gibbs", graph.at(point()), 4);
      graph.legend([
        ["gibbs", "this run"],
        ["soft dashed thin", "1 / √sweeps"],
      ]);
      error.title("distance from the law");
      if (!total) return "Nothing has been counted yet.";
      return `After ${counted(total, "sweep")} the distance from the Boltzmann law is ${fixed(distance(), 3)}.`;
    },
  };
}
