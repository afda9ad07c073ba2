// The clusters after any step, found without replaying the steps before it.
//
// In a merge the smaller cluster joins the larger, whose root and label stay. So a mention is only a
// few joins from its root, and a cluster's members at any step are a prefix of the root's list.
export class Forest {
  #nodes;
  #labels = 0;
  merges = []; // { step, kept, joined }: the step's number and the two roots

  constructor(size) {
    const alone = (i) => ({ members: [i], growth: [], label: 0, parent: null, joinedAt: null });
    this.#nodes = Array.from({ length: size }, (_, i) => alone(i));
  }

  merge(link, step) {
    const size = (root) => this.#nodes[root].members.length;
    const roots = link.map((mention) => this.rootOf(mention));
    const [kept, joined] = roots.sort((a, b) => size(b) - size(a) || a - b);
    const [larger, smaller] = [this.#nodes[kept], this.#nodes[joined]];
    Object.assign(smaller, { parent: kept, joinedAt: step });
    for (const member of smaller.members) larger.members.push(member);
    larger.growth.push({ step, size: larger.members.length });
    larger.label ||= ++this.#labels;
    this.merges.push({ step, kept, joined });
  }

  rootOf(mention, step = Infinity) {
    const { parent, joinedAt } = this.#nodes[mention];
    return parent !== null && joinedAt <= step ? this.rootOf(parent, step) : mention;
  }

  // The number that names its cluster, or 0 while it is alone.
  labelOf(mention, step = Infinity) {
    const { growth, label } = this.#nodes[this.rootOf(mention, step)];
    return growth[0]?.step <= step ? label : 0;
  }

  // In the order of the merge tree's leaves.
  membersOf(mention, step = Infinity) {
    const { members, growth } = this.#nodes[this.rootOf(mention, step)];
    return members.slice(0, growth.findLast((merge) => merge.step <= step)?.size ?? 1);
  }
}
