// The phrase must come from the player's own machine: one that the server proposed, it could foresee.
const phrase = document.getElementById("phrase");
if (!phrase.value) {
  const words = crypto.getRandomValues(new Uint32Array(4));
  phrase.value = Array.from(words, (word) => word.toString(36)).join(" ");
}
