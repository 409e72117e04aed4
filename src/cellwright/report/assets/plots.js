"use strict";
// Draws each Plotly figure of the page, and draws it again at the paper's size for printing.
{
  const PAPER_WIDTH_PX = 680;
  const PAPER_HEIGHT_PX = 880;
  const config = { displayModeBar: false, typesetMath: false, showTips: false };

  for (const element of document.querySelectorAll(".plot")) {
    const { data, layout } = JSON.parse(element.dataset.figure);
    const { height } = layout;
    // A window that is being resized can be without width for a moment, which Plotly refuses.
    const fitScreen = () => element.clientWidth && Plotly.relayout(element, { width: element.clientWidth, height });
    const fitPaper = () =>
      Plotly.relayout(element, { width: PAPER_WIDTH_PX, height: Math.min(height, PAPER_HEIGHT_PX) });

    Plotly.newPlot(element, data, { ...layout, width: element.clientWidth }, config);
    addEventListener("resize", () => element.clientWidth !== element.layout.width && fitScreen());
    addEventListener("beforeprint", fitPaper);
    addEventListener("afterprint", fitScreen);
  }
}
