/* The paper's Fig. 2: as one weight moves, F falls from A to B and slides from B to C. */
import { freeEnergy, freeUnits, meanField, parameter, setParameter } from "../algorithms.js";
import { Chart } from "../parts/chart.js";
import { numberHandle } from "../parts/handles.js";
import { drawNetwork, symbolOf } from "../parts/network.js";
import { brief, extent, fixed, limit, snap, spaced } from "../parts/numbers.js";
import { remembering } from "../parts/stage.js";

const STEPS = [-0.5, 1];
const NOTCH = 0.01;
const LEAST_STEP = 1e-4;

const twoDigits = (x) => (Math.abs(x) < 1e-11 ? "0" : brief(Number(x.toPrecision(2)), 12));

export function envelopeFigure(stage) {
  const { net, setup } = stage;
  const { clamp, weight, before } = setup;
  const free = freeUnits(clamp);
  const network = stage.panel(net.biases.length > 3 ? 230 : 84, "strip");
  const [ground, graph, bars] = [stage.panel(250), stage.panel(250), stage.panel(62, "strip")];
  const edited = () => stage.changed();
  const step = {
    get: () => Number((parameter(net, ...weight) - before).toFixed(12)),
    set: (value) => edited(setParameter(net, ...weight, before + value)),
  };
  const notches = spaced(...STEPS, (STEPS[1] - STEPS[0]) / NOTCH + 1).map((x) => snap(x, NOTCH));
  stage.controls.slider("step", notches, step, twoDigits);
  stage.controls.button(
    "Halve the step",
    () => step.set(step.get() / 2),
    () => Math.abs(step.get()) >= 2 * LEAST_STEP,
  );
  stage.controls.button(
    "Double it",
    () => step.set(2 * step.get()),
    () => step.get() !== 0 && limit(2 * step.get(), ...STEPS) === 2 * step.get(),
  );

  function stepped(by) {
    const other = structuredClone(net);
    setParameter(other, ...weight, before + by);
    return other;
  }
  const settled = (by, start) => meanField(stepped(by), clamp, 1, { start });

  /** What does not depend on the step: A, and where each step on the graph leads from there. */
  const prospects = remembering(() => {
    const A = settled(0);
    return { A, ends: spaced(...STEPS, 61).map((by) => [by, settled(by, A.means).freeEnergy]) };
  });

  /** The means along the straight line through A and C, from edge to edge of the landscape. */
  function cut(A, C, unit) {
    const moves = C.map((p, i) => p - A[i]);
    const way = moves.map((move, i) =>
      Math.abs(moves[unit]) > 1e-12 ? move / moves[unit] : Number(i === unit),
    );
    const edges = free
      .filter((i) => way[i])
      .map((i) => [0, 1].map((edge) => (edge - A[i]) / way[i]).sort((a, b) => a - b));
    const [from, to] = [Math.max(...edges.map(([a]) => a)), Math.min(...edges.map(([, b]) => b))];
    return spaced(from, to, 121).map((t) => A.map((p, i) => limit(p + t * way[i], 0, 1)));
  }

  function drawGround(A, B, C, ends) {
    const [unit, old] = [free.at(-1), stepped(0)];
    const line = cut(A.means, (step.get() ? C : settled(NOTCH, A.means)).means, unit);
    const heights = [A.freeEnergy, B, C.freeEnergy, ...ends.map(([, F]) => F)];
    const chart = new Chart(ground, { x: [0, 1], y: extent(heights, 0.12, 0.22) });
    chart.axes(`mean of unit ${unit}`, "free energy F");
    for (const [names, on] of [
      ["link heavy", old],
      ["mean-field heavy", net],
    ]) {
      const curve = line.map((means) => [means[unit], freeEnergy(on, means, 1)]);
      const inView = ([, F]) => F <= chart.y[1];
      const path = curve.map((point, k) =>
        inView(point) ? `${k && inView(curve[k - 1]) ? "L" : "M"}${chart.at(point)}` : "",
      );
      ground.add("path", `line ${names}`, { d: path.join("") });
    }
    const [a, b, c] = [
      [A.means[unit], A.freeEnergy],
      [A.means[unit], B],
      [C.means[unit], C.freeEnergy],
    ].map((point) => chart.at(point));
    ground.line("gibbs heavy", [a, b]);
    ground.line("purple dotted", [b, [c[0], b[1]]]);
    ground.line("purple heavy", [[c[0], b[1]], c]);
    const [down, across] = [b[1] >= a[1] ? 1 : -1, c[0] >= b[0] ? 1 : -1];
    for (const [name, [x, y], dx, dy] of [
      ["A", a, 0, -14 * down],
      ["B", b, -11 * across, 13 * down],
      ["C", c, 11 * across, 14],
    ]) {
      ground.circle("ball", [x, y], 4);
      ground.text("vector haloed", [x + dx, y + dy], name);
    }
    const legend = [
      ["link heavy", "before"],
      ["mean-field heavy", "after"],
    ];
    chart.legend(legend, { row: true, top: chart.bottom - 10 });
  }

  function drawGraph(A, C, ends) {
    const slope = -A.pairs[weight[0]][weight[1]];
    const tangent = STEPS.map((by) => [by, A.freeEnergy + slope * by]);
    const heights = [...ends, ...tangent].map(([, F]) => F);
    const chart = new Chart(graph, { x: STEPS, y: extent(heights, 0.12, 0.22) });
    chart.axes(`step in ${symbolOf(weight)}`, "free energy F");
    graph.area(
      "purple wash",
      [...ends, ...tangent.toReversed()].map((point) => chart.at(point)),
    );
    chart.line("gibbs", tangent);
    chart.line("mean-field heavy", ends);
    chart.legend([
      ["gibbs", "B: means held still"],
      ["mean-field heavy", "C: settled again"],
    ]);
    const valueAt = ([x], [x0], was) => was + chart.valueAt([x, 0])[0] - chart.valueAt([x0, 0])[0];
    const [low, high] = STEPS;
    const handle = graph.handle(
      "step",
      numberHandle("step, on its graph", { ...step, low, high, step: NOTCH, valueAt }),
    );
    const [x, y] = chart.at([step.get(), C.freeEnergy]);
    const beyond = Math.sign(step.get() - limit(step.get(), ...STEPS));
    handle.circle("reach", [x, y], 22);
    handle.circle("grip accent", [x, y], 13);
    if (beyond) handle.text("vector", [x, y], beyond > 0 ? "→" : "←");
    else handle.circle("ball", [x, y], 5);
  }

  /** The longer bar always has the same length, however small the step. */
  function drawBars(changes) {
    const scale = 190 / (Math.max(...changes.map(Math.abs)) || 1);
    changes.forEach((change, k) => {
      const [y, length] = [18 + 26 * k, scale * Math.abs(change)];
      bars.text("end", [48, y], ["A to B", "B to C"][k]);
      bars.box(`area ${["gibbs", "purple"][k]}`, [56, y - 9], length, 18);
      bars.text("start", [62 + length, y], twoDigits(change));
    });
  }

  return {
    draw() {
      const { A, ends } = prospects(stepped(0));
      const [B, C] = [freeEnergy(net, A.means, 1), settled(step.get(), A.means)];
      const [drop, slide] = [B - A.freeEnergy, Math.min(0, C.freeEnergy - B)];
      network.title(`the network, in which ${symbolOf(weight)} was ${brief(before)}`);
      drawNetwork(network, net, {
        activity: C.means,
        colour: "mean-field",
        clamp,
        edit: { edited, step: NOTCH },
        top: 20,
      });
      ground.title(`the landscape ${step.get() < 0 ? "rises" : "sinks"}, and its minimum slides`);
      graph.title(`at step 0, the slope is ${fixed(-A.pairs[weight[0]][weight[1]])}`);
      bars.title("the two changes in F, magnified to fit");
      drawGround(A, B, C, ends);
      drawGraph(A, C, ends);
      drawBars([drop, slide]);
      if (!step.get()) return "The weight has not moved, so A, B and C are one point.";
      const share =
        Math.abs(drop) > 1e-11 ? `, or ${twoDigits((-100 * slide) / Math.abs(drop))}% as much` : "";
      return (
        `After a step of ${twoDigits(step.get())}, F ${drop > 0 ? "rises" : "falls"} by ` +
        `${twoDigits(Math.abs(drop))} from A to B. From B to C it falls by ${twoDigits(-slide)}${share}.`
      );
    },
  };
}
