// What the gold says of each mention after a step, by the definitions of the error analysis.
//
// The blame goes to the mention that brings a second entity into a cluster. A vote among the
// members would move it to the innocent ones as soon as the newcomers were more.
export function faultsAt(episode, step) {
  const { forest, mentions } = episode;
  const clusters = new Map();

  // The cluster's first mention, and its first mention of each gold entity.
  function firstsOf(root) {
    const firsts = { ofAll: root, ofEntity: new Map() };
    for (const member of forest.membersOf(root, step)) {
      const { entity } = mentions[member];
      firsts.ofAll = Math.min(firsts.ofAll, member);
      firsts.ofEntity.set(entity, Math.min(firsts.ofEntity.get(entity) ?? member, member));
    }
    return firsts;
  }

  return function faultOf(mention) {
    const { entity, first } = mentions[mention];
    if (episode.isDropped(mention, step)) return entity ? "missed" : "";
    if (!entity) return "spurious";
    const root = forest.rootOf(mention, step);
    if (!clusters.has(root)) clusters.set(root, firstsOf(root));
    const { ofAll, ofEntity } = clusters.get(root);
    if (mention !== ofAll) return mention === ofEntity.get(entity) ? "wrong" : "";
    const decided = (episode.turnOf(mention) ?? episode.steps.length) <= step;
    return decided && !first ? "missed" : "";
  };
}
