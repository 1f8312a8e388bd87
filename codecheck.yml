---
# The outputs that a codechecker should be able to make again, with
#     make reproduce PROFILE=standard && make verify
# No check has been done, so there is no codechecker, report or certificate here.
version: https://codecheck.org.uk/spec/config/1.0/
manifest:
  - file: reports/run/figures/audit/42_scorecard/headline.png
    comment: Published, as published and leak-free, for all three papers
  - file: reports/run/tables/audit/42_scorecard/scorecard.csv
    comment: A verdict for every claim
  - file: reports/run/tables/audit/41_leaderboard/leaderboard.csv
    comment: All the methods on the same folds
  - file: reports/run/tables/audit/40_data_audit/faults.csv
    comment: Faults in the data
  - file: reports/run/figures/gsp/10_how_it_works/figure_1.png
    comment: GSP, Fig. 1
  - file: reports/run/figures/gsp/10_how_it_works/figure_2.png
    comment: GSP, Fig. 2
  - file: reports/run/figures/gsp/10_how_it_works/figure_3.png
    comment: GSP, Fig. 3
  - file: reports/run/figures/gsp/10_how_it_works/figure_4.png
    comment: GSP, Fig. 4
  - file: reports/run/figures/gsp/12_chromosome_size/figure_5.png
    comment: GSP, Fig. 5
  - file: reports/run/tables/01_datasets/gsp_table_1.csv
    comment: GSP, Table 1
  - file: reports/run/tables/gsp/12_chromosome_size/table_2.csv
    comment: GSP, Table 2
  - file: reports/run/tables/gsp/12_chromosome_size/table_3.csv
    comment: GSP, Table 3
  - file: reports/run/tables/gsp/13_gep_pso_ga/table_4.csv
    comment: GSP, Table 4
  - file: reports/run/tables/gsp/13_gep_pso_ga/table_5.csv
    comment: GSP, Table 5
  - file: reports/run/tables/gsp/14_other_methods/table_6.csv
    comment: GSP, Table 6
  - file: reports/run/figures/ensemble/20_how_it_works/figure_1.png
    comment: The ensemble, Fig. 1
  - file: reports/run/figures/ensemble/20_how_it_works/figure_2.png
    comment: The ensemble, Fig. 2
  - file: reports/run/figures/ensemble/21_test_sets/figure_3.png
    comment: The ensemble, Fig. 3
  - file: reports/run/figures/ensemble/22_cross_validation/figure_4.png
    comment: The ensemble, Fig. 4
  - file: reports/run/tables/01_datasets/ensemble_table_1.csv
    comment: The ensemble, Table 1
  - file: reports/run/tables/ensemble/21_test_sets/table_2.csv
    comment: The ensemble, Table 2
  - file: reports/run/tables/ensemble/22_cross_validation/table_3.csv
    comment: The ensemble, Table 3
  - file: reports/run/figures/mgan_fb/30_how_it_works/figure_1.png
    comment: MGAN-FB, Fig. 1
  - file: reports/run/figures/mgan_fb/30_how_it_works/figure_2.png
    comment: MGAN-FB, Fig. 2
  - file: reports/run/figures/mgan_fb/30_how_it_works/figure_3.png
    comment: MGAN-FB, Fig. 3
  - file: reports/run/figures/mgan_fb/31_results/figure_4.png
    comment: MGAN-FB, Fig. 4
  - file: reports/run/figures/mgan_fb/33_rank_tests/figure_5.png
    comment: MGAN-FB, Fig. 5
  - file: reports/run/figures/mgan_fb/33_rank_tests/figure_6.png
    comment: MGAN-FB, Fig. 6
  - file: reports/run/figures/mgan_fb/33_rank_tests/figure_7.png
    comment: MGAN-FB, Fig. 7
  - file: reports/run/figures/mgan_fb/33_rank_tests/figure_8.png
    comment: MGAN-FB, Fig. 8
  - file: reports/run/tables/mgan_fb/30_how_it_works/table_1.csv
    comment: MGAN-FB, Table 1
  - file: reports/run/tables/01_datasets/mgan_fb_table_2.csv
    comment: MGAN-FB, Table 2
  - file: reports/run/tables/mgan_fb/31_results/table_3.csv
    comment: MGAN-FB, Table 3
  - file: reports/run/tables/mgan_fb/31_results/table_4.csv
    comment: MGAN-FB, Table 4
  - file: reports/run/tables/mgan_fb/31_results/table_5.csv
    comment: MGAN-FB, Table 5
  - file: reports/run/tables/mgan_fb/32_running_time/table_6.csv
    comment: MGAN-FB, Table 6
  - file: reports/run/tables/mgan_fb/34_ablation/table_7.csv
    comment: MGAN-FB, Table 7
