// Joins the parts. A "clustering" is { clusters, sizes, noise, labels, headlines }: the run's, or a cut's.

const data = JSON.parse(document.getElementById("data").textContent);
const count = (number) => number.toLocaleString("en");

function styleOf(cluster) {
  const { colors, markers, noiseColor } = data;
  if (cluster < 0) return { color: noiseColor, ...markers[0] };
  return { color: colors[cluster % colors.length], ...markers[Math.floor(cluster / colors.length) % markers.length] };
}

const nameOf = (cluster) => (cluster < 0 ? "Noise" : `Cluster ${cluster}`);

// Strings among the children become text nodes, so they are never read as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function swatch(cluster) {
  const { color, glyph } = styleOf(cluster);
  const made = element("i", "", glyph);
  made.style.setProperty("--color", color);
  return made;
}

function showLegend({ clusters, sizes, noise, headlines }) {
  const legend = document.getElementById("legend");
  const entry = (size, cluster) => {
    const button = element("button", "", swatch(cluster), element("span", "name", nameOf(cluster)));
    button.append(element("span", "size", count(size)), element("span", "headline", headlines[cluster] ?? ""));
    button.style.setProperty("--share", `${(100 * size) / (sizes[0] ?? noise)}%`);
    button.ariaPressed = false;
    button.onclick = () => {
      const isChosen = button.ariaPressed !== "true";
      for (const other of legend.querySelectorAll("button")) other.ariaPressed = isChosen && other === button;
      map?.highlight(isChosen ? cluster : null);
    };
    return element("li", "", button);
  };
  const entries = sizes.slice(0, data.mostListed).map(entry);
  if (clusters > entries.length) entries.push(element("li", "note", `and ${count(clusters - entries.length)} smaller`));
  if (noise > 0) entries.push(entry(noise, -1));
  legend.replaceChildren(...entries);
}

function show(clustering) {
  showLegend(clustering);
  map?.recolor(clustering.labels);
}

const map = data.map && makeMap(data.map);
show(data.run);
if (data.tree) makeCut(data.tree);
