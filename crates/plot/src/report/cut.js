// The line that cuts the dendrogram. Nodes are numbered tips first, then merges in their order.

// Undoes the last k - 1 merges. Clusters are numbered by falling size, ties by first row, as ryvas does.
function cutTree({ sizes, firstRows, merges, tipOfDot }, k) {
  const tips = sizes.length;
  const kept = 2 * tips - k;
  const tops = Array.from({ length: kept }, (_, node) => node);
  for (let node = kept - 1; node >= tips; node--) {
    for (const child of merges[node - tips]) tops[child] = tops[node];
  }
  const branches = new Map();
  for (let tip = 0; tip < tips; tip++) {
    const { size, first } = branches.get(tops[tip]) ?? { size: 0, first: Infinity };
    branches.set(tops[tip], { size: size + sizes[tip], first: Math.min(first, firstRows[tip]) });
  }
  const ordered = [...branches.values()].sort((a, b) => b.size - a.size || a.first - b.first);
  ordered.forEach((branch, cluster) => (branch.cluster = cluster));
  const ofNode = tops.map((top) => branches.get(top).cluster);
  return {
    clusters: k,
    sizes: ordered.map((branch) => branch.size),
    noise: sizes.reduce((left, size) => left - size, data.rows),
    labels: tipOfDot.map((tip) => ofNode[tip] ?? -1),
    headlines: [],
    ofNode,
  };
}

function makeCut(tree) {
  const [input, note, reset] = ["k", "cut-note", "cut-reset"].map((id) => document.getElementById(id));
  const svg = document.querySelector("#tree svg");
  const branches = [...svg.querySelectorAll("[data-node]")];
  const [left, right] = tree.ends;
  const handle = document.createElementNS(svg.namespaceURI, "g");
  handle.id = "cut";
  handle.innerHTML = `<path d="M${left} 0H${right}"/><rect x="${right - 92}" y="-11" width="104" height="22" rx="11"/>
    <text x="${right - 40}" y="4"/>`;
  svg.append(handle);
  Object.assign(input, { min: tree.fewest, max: tree.sizes.length });

  // Null stands for the run's own clusters, which need not be a cut of this kind.
  let current;
  function setCut(k) {
    if (k === tree.k) k = null;
    if (k === current) return;
    current = k;
    const cut = k && cutTree(tree, k);
    for (const branch of branches) {
      const cluster = cut?.ofNode[branch.dataset.node];
      branch.style.color = !cut ? "" : cluster === undefined ? data.mutedColor : styleOf(cluster).color;
    }
    const shown = k ?? tree.k;
    const [above, below] = tree.levels.slice((shown ?? tree.fewest) - 1);
    handle.setAttribute("transform", `translate(0 ${(above + below) / 2})`);
    handle.lastChild.textContent = shown ? `↕ ${count(shown)} cluster${shown > 1 ? "s" : ""}` : "↕ cut";
    input.value = shown ?? "";
    note.value = cut ? `Run with -k ${k} to get these clusters. The sections below still describe this run.` : "";
    reset.hidden = !cut;
    show(cut ?? data.run);
  }

  function drag(event) {
    if (!svg.hasPointerCapture(event.pointerId)) return;
    const { y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let k = tree.fewest;
    while (k < tree.sizes.length && tree.levels[k] < y) k++;
    setCut(k);
  }
  svg.onpointerdown = (event) => {
    svg.setPointerCapture(event.pointerId);
    drag(event);
  };
  svg.onpointermove = drag;
  input.oninput = () => input.value && input.validity.valid && setCut(input.valueAsNumber);
  reset.onclick = () => setCut(null);
  setCut(null);
}

